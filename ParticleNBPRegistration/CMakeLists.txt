ssmkit_add_files(ParticleNBPRegistration "*")

if(BUILD_TESTING)
  slicer_add_python_unittest(SCRIPT ParticleNBPRegistration.py)
endif()
